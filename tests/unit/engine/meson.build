# unit_suites += {'engine': files(...)}
