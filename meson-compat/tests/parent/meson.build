# A driver's project. CI copies it, and gives it this repository as its subproject.
project('parent', 'c')

executable('driver', 'driver.c', 'cache.c', 'fill.c', 'listing.c', 'sine.c', dependencies : dependency('spirv2nir'))
