# Needs a Secret named `concierge` with `api-keys` and `redis-password`: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: concierge
resources:
  - namespace.yaml
  - concierge.yaml
  - redis.yaml
  - network-policy.yaml
configMapGenerator:
  - name: concierge
    literals:
      - CONCIERGE_DB=multiwoz
      # For a public website, whose limits can be set here too: see docs/website.md.
      - CONCIERGE_SITE_KEYS= # OWNER:KEY, with an owner from `api-keys`
      - CONCIERGE_TRUSTED_PROXIES= # the network of the ingress controller's pods
      - CONCIERGE_REVIEW_TTL_SECONDS=
      - CONCIERGE_MAIL_FROM= # needed if the secret has `smtp-url`: see docs/notifications.md
