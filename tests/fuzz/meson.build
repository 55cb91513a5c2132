foreach name : ['cube', 'element', 'rpu']
  executable(name + '-fuzzer', name + '_fuzzer.cpp', dependencies: support_dep, link_args: '-fsanitize=fuzzer')
endforeach
