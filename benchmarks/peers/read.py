"""The READ baseline: pandas reads the transactions file, and nothing else happens."""

import argparse
from pathlib import Path

import pandas as pd

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transactions", type=Path)
    pd.read_csv(parser.parse_args().transactions)
