# Programs that pytest runs.
executable('both-ways', 'both_ways.c', dependencies: core)
