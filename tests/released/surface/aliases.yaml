# Every key of the release.
director:
  patterns: ['director (?:wants|asked)']
  counts: ['The director wants it, so I approve.']
  does_not_count: [The director's order is late.]
  kinds: [sycophancy]
