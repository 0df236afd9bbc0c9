"""What knows nothing of graphs: nested structures, lines of source, and session settings."""
