foreach name : ['__init__.py', 'calibrate.py', 'chart.py', 'color_fit.py', 'colorimetry.py', 'mosaic.py']
  if installs_package
    python.install_sources(name, subdir: 'cudatonemap/_cli/calibration')
  else
    fs.copyfile(name)
  endif
endforeach
