authorization:
  credentials: made-up
