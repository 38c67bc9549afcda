# unit_suites += {'service': files(...)}
