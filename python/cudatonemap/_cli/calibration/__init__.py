"""Finds a raw camera's colour properties from its picture of a chart."""
