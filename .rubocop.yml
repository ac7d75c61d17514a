AllCops:
  TargetRubyVersion: 3.1 # the oldest Ruby with YJIT
  NewCops: enable
  SuggestExtensions: false

Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
Style/HashSyntax:
  EnforcedShorthandSyntax: never

# Inline RBS annotations begin with "#:", and an attribute's is on its own line.
Style/AccessorGrouping:
  Enabled: false
Layout/LeadingCommentSpace:
  Enabled: false

Metrics/AbcSize:
  Max: 25
Metrics/MethodLength:
  Max: 15

Naming/FileName:
  Exclude: [ruby/jitdash-probe.rb] # Bundler requires a gem by its name
Naming/BlockForwarding:
  Enabled: false # Ruby 3.3.0 refuses an anonymous block inside another block
