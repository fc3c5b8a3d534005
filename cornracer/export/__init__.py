"""An autopilot as a stand-alone Python file."""
