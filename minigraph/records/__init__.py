"""What happened, as plain data: graphs, runs, events and findings. Nothing here knows an engine."""
