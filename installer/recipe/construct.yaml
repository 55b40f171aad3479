# For conda's constructor. build.py sets the variables, and puts the wheels, the icons, the licence and the NSIS
# template beside this file.
name: LocusLab
version: {{ environ['LOCUSLAB_VERSION'] }}
company: LocusLab
reverse_domain_identifier: org.locuslab
channels:
  - conda-forge
license_file: LICENSE.txt

specs:
  - python {{ environ['LOCUSLAB_PYTHON'] }}.*
  - pip
  - menuinst >=2.4  # [unix]
  # From this version on, it adds "%1" to the command of a file association itself.
  - menuinst >=2.5.2  # [win]
  # What Qt needs and a desktop often lacks. OpenGL, X11, D-Bus and fonts must be the system's.
  - xcb-util-cursor  # [linux]
  - xcb-util-keysyms  # [linux]
  - xcb-util-wm  # [linux]
  - libxkbcommon  # [linux]

extra_files:
  - wheels.zip
  - LICENSE.txt
  - finish.py: share/locuslab/finish.py
  - menu.json: share/locuslab/menu.json
  - locuslab.png: Menu/locuslab.png  # [linux]
  - locuslab.icns: Menu/locuslab.icns  # [osx]
  - locuslab.ico: Menu/locuslab.ico  # [win]

installer_type: sh  # [linux]
installer_type: pkg  # [osx]
installer_type: exe  # [win]

default_prefix: "$HOME/.local/opt/LocusLab"  # [linux]
default_prefix: '%LOCALAPPDATA%\Programs\LocusLab'  # [win]
default_prefix_domain_user: '%LOCALAPPDATA%\Programs\LocusLab'  # [win]
default_location_pkg: Library  # [osx]
pkg_name: LocusLab  # [osx]
pkg_domains: { enable_anywhere: false, enable_currentUserHome: true, enable_localSystem: false }  # [osx]
icon_image: locuslab.png  # [win]
register_python: false  # [win]

initialize_conda: false
register_envs: false
write_condarc: false
keep_pkgs: false

post_install: post_install.sh  # [unix]
post_install: post_install.bat  # [win]
pre_uninstall: pre_uninstall.bat  # [win]
nsis_template: main.nsi.tmpl  # [win]
conclusion_text: LocusLab is installed. Start it from the menu, or open a .locus file.
