"""Prints the folder under a prefix in which this Python looks for packages, if there is one.

Meson's own choice is not always such a folder: on Debian, /usr/local/lib/python3/dist-packages.
"""

import os
import site
import sys

prefix = os.path.realpath(sys.argv[1])
libraries = [os.path.join(prefix, name, "") for name in ("lib", "lib64", "Lib")]
for folder in [*site.getsitepackages(), site.getusersitepackages()]:
    if os.path.realpath(folder).startswith(tuple(libraries)):
        print(folder)
        break
