"""What scenarios and probes share: a claim, its trials and its outcome."""
