-- Begins a new incarnation if one is due. Returns 1 if the pool is to be decided again, else 0.
--
-- It has no "#!lua" line, so that it runs on a Redis that is full.

incarnation()
return is_due_again(ARGV[1], clock_ms()) and 1 or 0
