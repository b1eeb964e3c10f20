apiVersion: apps/v1
kind: Deployment
metadata:
  name: concierge
spec:
  # The autoscaler owns the number of replicas; setting it here would reset it on every apply.
  selector:
    matchLabels:
      app.kubernetes.io/name: concierge
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: concierge
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service below sets CONCIERGE_PORT=tcp://... in the container.
      enableServiceLinks: false
      # Counts the preStop sleep as well as the service's own drain of at most 11 s.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: concierge
      containers:
        - name: concierge
          image: concierge:0.2.0
          ports:
            - {name: http, containerPort: 8000}
          envFrom:
            - configMapRef: {name: concierge}
          env:
            - name: CONCIERGE_API_KEYS
              valueFrom:
                secretKeyRef: {name: concierge, key: api-keys}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: concierge, key: redis-password}
            - name: CONCIERGE_STORE
              value: redis://:$(REDIS_PASSWORD)@redis:6379
            - name: CONCIERGE_NOTIFY_URLS
              valueFrom:
                secretKeyRef: {name: concierge, key: notify-urls, optional: true}
            - name: CONCIERGE_SMTP_URL
              valueFrom:
                secretKeyRef: {name: concierge, key: smtp-url, optional: true}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          # /healthz ignores Redis, so an outage there makes pods unready and restarts none.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          lifecycle:
            # Requests keep arriving until every proxy has heard that the pod is going.
            preStop:
              sleep: {seconds: 5}
          resources:
            # A replica needs one core. With no CPU limit, a burst can borrow part of a second.
            requests: {cpu: "1", memory: 512Mi}
            # For a larger town, raise this and `memory_gb` in its town.toml together.
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /app/state}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: state, emptyDir: {sizeLimit: 256Mi}}
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
---
apiVersion: v1
kind: Service
metadata:
  name: concierge
  labels:
    app.kubernetes.io/name: concierge
spec:
  selector:
    app.kubernetes.io/name: concierge
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: concierge
spec:
  maxUnavailable: 1
  # While Redis is down no pod is ready, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: concierge
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: concierge
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: concierge}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
