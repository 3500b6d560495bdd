severity: {unverifiable: OFF}
min_verified_share: 0.25
moved_at_most: {logic_flip: 0.2}
