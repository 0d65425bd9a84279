# Left to choose, a cross build would find a Python that it is not for.
python_feature = features['python'].disable_auto_if(meson.is_cross_build())
python = import('python').find_installation(required: python_feature)
if not python.found() or not python_feature.require(
    python.language_version().version_compare('>=3.10'),
    error_message: 'the Python package needs Python 3.10 or later').allowed()
  subdir_done()
endif

package_folder = python.get_install_dir(pure: false, subdir: 'stillframe')
if not get_option('wheel') and get_option('python.platlibdir') == ''
  searched = run_command(python, files('site_folder.py'), get_option('prefix'), check: true)
  if searched.stdout().strip() != ''
    package_folder = searched.stdout().strip() / 'stillframe'
  endif
endif
subdir('stillframe')

python_path = meson.current_build_dir()
meson.add_devenv({'PYTHONPATH': python_path})

python_tests = features['tests']
if python_tests.allowed() and import('python').find_installation(modules: ['numpy', 'pytest'],
    required: python_tests.enabled() and python_feature.enabled()).found()
  test('python', python,
    args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', meson.project_source_root() / 'tests/python'],
    env: {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1', 'CC': ' '.join(cc.cmd_array())},
    depends: package_library,
    timeout: 300,
  )
endif
