"""Plain Python helpers that know nothing of graphs: nested structures, and lines of source."""
