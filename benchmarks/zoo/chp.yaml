tools:
  get_order: read
