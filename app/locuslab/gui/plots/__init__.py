"""Plots of any quantity against any other, in docks."""
