"""What ties scenarios and probes into pytest. It is imported only once one has been found."""
