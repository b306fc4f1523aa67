"""What the rules run: each `run_*` file reads a job's inputs, calls its code and writes."""
