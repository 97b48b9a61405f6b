"""Python against R: cases, references, margins and planted faults."""
