# unit_suites += {'reading': files(...)}
