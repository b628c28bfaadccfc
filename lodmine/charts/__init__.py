"""Plotly figures. They draw what they are given, on a clear ground that suits light and dark pages."""
