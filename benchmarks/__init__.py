"""Each module here measures one topic, and its `report()` is one section of the page."""
