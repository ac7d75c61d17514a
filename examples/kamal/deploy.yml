# What to add to Kamal's config/deploy.yml.

# The probe shows its page only to a request with this token. Put it in .kamal/secrets, and give jitdash the same one.
env:
  secret:
    - JITDASH_TOKEN

# For the post-app-boot hook beside this file: the first batch is the canary.
boot:
  limit: 1

# Publish no port for the page: the next deploy would fail, since two containers cannot both have it.
# jitdash reaches each host through kamal-proxy, as any other request does.
#
#   Without proxy.host:   jitdash web-1/metrics web-2/metrics
#   With proxy.host:      jitdash web-1/metrics web-2/metrics --header 'Host: app.example.com'
#   With proxy.ssl too:   jitdash https://web-1/metrics https://web-2/metrics --header 'Host: app.example.com'
