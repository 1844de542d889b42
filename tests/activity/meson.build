# C tests: every executable named test-* is collected by tests/test_c_programs.py.
