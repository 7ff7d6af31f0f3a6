"""Measures Lacuna against PyTorch. Run it through bench/run."""
