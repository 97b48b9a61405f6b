"""Drawing and measuring many releases."""
