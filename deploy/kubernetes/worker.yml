apiVersion: apps/v1
kind: Deployment
metadata:
  name: rolecall-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: rolecall, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rolecall, app.kubernetes.io/component: worker}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8701"
    spec:
      automountServiceAccountToken: false
      # Otherwise a service's name can turn into ROLECALL_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: rolecall
          args: [worker, --web-host, 0.0.0.0, --web-port, "8701"]
          envFrom:
            - configMapRef: {name: rolecall}
            - secretRef: {name: rolecall, optional: true}
          ports:
            - {name: metrics, containerPort: 8701}
          # /health stays up while Kafka or Redis is away, since a restart would not help.
          livenessProbe:
            httpGet: {path: /health, port: metrics}
            initialDelaySeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rolecall-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: rolecall, app.kubernetes.io/component: worker}
