cores: all
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
