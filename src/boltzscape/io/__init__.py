"""Files: data that users bring, saved models and parquet tables."""
