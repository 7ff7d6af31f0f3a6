"""Measures the CSV reader against pandas. Run it through bench/csv/run."""
