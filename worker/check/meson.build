core_sources += files('check.c', 'review.c', 'review_keys.c', 'review_tiers.c')
