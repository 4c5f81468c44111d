"""Carries out a scenario in a lab, and decides its checks."""
