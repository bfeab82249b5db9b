# Rscript run.R PACKAGE SCRIPT TASK ANSWER: what the R peers share.
# SCRIPT sees `task` and `begin`, defines `run_chain(chain)`, and may add to `answer`.
arguments <- commandArgs(trailingOnly = TRUE)
for (package in c("jsonlite", arguments[1])) {
  if (!nzchar(system.file(package = package))) quit(status = 77)
  suppressPackageStartupMessages(library(package, character.only = TRUE))
}
task <- fromJSON(arguments[3], simplifyDataFrame = FALSE)
answer <- list()

# Child processes count, since NIMBLE calls a compiler.
cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self", "user.child", "sys.child")], na.rm = TRUE)
seconds <- c(compile = 0, warmup = 0, sampling = 0, summaries = 0)
current <- NULL

# Ends the current stage and starts another; with none, the clock stops.
begin <- function(stage = NULL) {
  now <- cpu_seconds()
  if (!is.null(current)) seconds[current] <<- seconds[current] + now - since
  current <<- stage
  since <<- now
}

source(arguments[2])
answer$chains <- lapply(seq_len(task$chains), function(chain) {
  set.seed(task$seed * task$chains + chain)
  run_chain(chain)
})
answer$seconds <- as.list(seconds)
write_json(answer, arguments[4], auto_unbox = TRUE, digits = I(10))
