foreach name : ['__init__.py', 'arguments.py', 'boxes.py', 'convert.py', 'encoder.py', 'files.py', 'inspection.py',
                'lens.py', 'light.py', 'photo.py', 'pictures.py', 'request.py', 'source.py', 'tracks.py', 'video.py']
  if installs_package
    python.install_sources(name, subdir: 'cudatonemap/_cli')
  else
    fs.copyfile(name)
  endif
endforeach
subdir('calibration')
