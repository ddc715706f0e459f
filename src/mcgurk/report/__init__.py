"""Figures, tables, the workbook and the page. Nothing here computes a statistic."""
