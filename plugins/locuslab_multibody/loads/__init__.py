"""Rates, efforts and reactions at solved poses."""
