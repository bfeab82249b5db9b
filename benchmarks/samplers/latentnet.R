# The latent position cluster model with sender and receiver effects, at latentnet's defaults but for length.
net <- network::network(task$ties, directed = TRUE)
interval <- control.ergmm()$interval
control <- control.ergmm(burnin = task$warmup, sample.size = task$draws %/% interval)

# Pilot runs and the real one share a function, and only the real one leaves the sample size unsaid.
trace("ergmm.MCMC.C", quote(if (is.null(sample.size)) begin("sampling")), where = asNamespace("latentnet"), print = FALSE)
trace("ergmm.statseval", quote(begin("summaries")), where = asNamespace("latentnet"), print = FALSE)

run_chain <- function(chain) {
  begin("warmup")
  fit <- ergmm(
    net ~ euclidean(d = task$dimensions, G = task$communities) + rsender + rreceiver,
    control = control, tofit = if (task$summaries) eval(formals(ergmm)$tofit) else "mcmc"
  )
  begin()
  t(sapply(seq_len(control$sample.size), function(draw) predict(fit, type = draw)[task$pairs]))
}
