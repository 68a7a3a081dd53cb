repo:
  namespace: tilework
  api: v2.0
