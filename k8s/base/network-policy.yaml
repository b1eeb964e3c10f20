apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: concierge
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: concierge
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              concierge-client: "true"
      ports: [{port: http}]
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: redis
      ports: [{port: 6379}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # Public addresses: 443 for CONCIERGE_DB=multiwoz, which downloads the database, and for notifications;
    # 465 and 587 for mail. Remove the ports that you do not use.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{port: 443}, {port: 465}, {port: 587}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: redis
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: concierge
      ports: [{port: redis}]
