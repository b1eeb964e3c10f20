"""A file in any format as a `Sheet` of records, within the town's budget of memory."""
