apiVersion: apps/v1
kind: Deployment
metadata:
  name: rolecall-monitor
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: rolecall, app.kubernetes.io/component: monitor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rolecall, app.kubernetes.io/component: monitor}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: monitor
          image: rolecall
          # Add --allow-host for each name by which browsers reach it, such as an ingress's.
          args: [monitor, --host, 0.0.0.0, --port, "8700", --allow-host, rolecall-monitor]
          envFrom:
            - configMapRef: {name: rolecall}
            - secretRef: {name: rolecall, optional: true}
          env:
            - name: ROLECALL_TOKEN
              valueFrom:
                secretKeyRef: {name: rolecall-monitor, key: ROLECALL_TOKEN}
          ports:
            - {name: http, containerPort: 8700}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 5
            failureThreshold: 36
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: rolecall-monitor
spec:
  selector: {app.kubernetes.io/name: rolecall, app.kubernetes.io/component: monitor}
  ports:
    - {name: http, port: 8700, targetPort: http}
