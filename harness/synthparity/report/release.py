"""The report of ``release``."""
from synthparity.report.audit import page as page
