- id: usher-check
  name: usher check
  description: Say what KServe admission would say of the manifests
  entry: usher check
  language: rust
  types_or: [yaml, json]
  # The files are facts for each other, so they go to one run.
  require_serial: true
