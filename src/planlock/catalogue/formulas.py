"""The definitions of planlock's own interval methods, as reports print them."""

_SYMBOLS = "V is the estimate’s delta-method variance over K subjects"
_GUARDED_SIZE = "(u(1 − u) + c/m) / (V + c/m²)"
EFFECTIVE_SIZE = (
    "A clustered proportion p with between-subject variance V counts as min(n, (p(1 − p) + 1/(2m)) / (V + 1/(2m²))) "
    "of its n rows, where m is Kish’s effective size, and t(K − 1) for K subjects replaces the normal quantile."
)
_GUARDED_INTERVAL = (
    f"at the size {_GUARDED_SIZE}, with t(K − 1) for the normal quantile. Here u is the estimate rescaled to the "
    f"range 0 to 1, {_SYMBOLS} on that scale, and 1/m is the largest change that one subject’s error makes to u."
)
GUARDED_WILSON = f"Wilson’s limits {_GUARDED_INTERVAL} c is 1/4, or 1 for a multiclass proportion or kappa."
GUARDED_BETA = (
    f"The wider of Clopper and Pearson’s limits around the estimate and its leave-one-out form, {_GUARDED_INTERVAL} "
    "c is 1/4."
)
GUARDED_LOGIT = (
    "On each side, the wider of logit(A) ± t × SE / (A(1 − A)) with Welch’s degrees of freedom, and Newcombe’s score "
    "limit, which inverts (A − θ) / √V(θ) with V(θ) = θ(1 − θ)[1 + ((m + n)/2 − 1)((1 − θ)/(2 − θ) + θ/(1 + θ))] / "
    "(mn). A is the AUC, and m and n are the effective sizes of the two classes."
)
PROFILE_SCORE = (
    "The values θ for which the minimum, over thresholds, of z₁² + z₂² is at most the squared quantile. z₁ is "
    "Wilson’s statistic for the estimated rate against θ, z₂ is that for the fixed rate against its target, and each "
    "counts only departures that support the claim."
)
MONOTONE_LIMIT = (
    "The lower limit is the minimum of those obtained by omitting none, or up to 8, of the most extreme total "
    "failures: subjects of one class none of whose rows is ranked correctly against any row of the other class."
)
BOOTSTRAP_WILSON = (
    "Wilson’s limits at the size min(n, p(1 − p)/V), for the estimate p of n rows and its bootstrap variance V."
)
HALL = (
    "On each side, the wider of the t interval and the interval that refers T + aT² + a²T³/3 + a/2 to t(K − 1), where "
    "T is the studentised estimate, a = skewness / (3√K), and K is the number of subjects."
)

HALL_OR_SCORE = (
    f"{HALL} It is widened to the interval that inverts x / √(V + c max(x, 0)), where x is the estimate minus the "
    "null value, V its variance and c the effect of one error."
)
HALL_RMSE = (
    f"{HALL} It is computed for the mean squared error, the upper limit is raised by the largest influence of one "
    "subject, and square roots are taken."
)
BETTING = (
    "The p-value for a mean above θ is 1 over the average, across stakes c = 0.99, 0.99/2, 0.99/4 and so on, of "
    "Π(1 + c(x − θ)/θ) over the subjects’ means x. A subject’s stake is proportional to its rows."
)
FOLDED_NORMAL = (
    "The values θ for which the estimate is within t standard deviations of the mean of Σ|N(g, s²)| over the bins, "
    "with s a bin’s standard error. The gaps g sum to θ: all in the bin with the largest s for the lower limit, and "
    "in proportion to s for the upper."
)
GUARDED_SCORE = "On each side, the wider of Miettinen and Nurminen’s limit and Gart and Nam’s skewness-corrected limit."
CLUSTERED_SCORE = (
    "The score interval for independent rows, with t for the normal quantile and all counts divided by the design "
    "effect max(1, (n²V + n/m) / (ns² + 1)). V is the between-subject variance of the mean of n rows, s² their "
    "variance, and m Kish’s effective size."
)
TILTED_SCORE = (
    "The null values for which x / √(V + k|x|) is within the quantiles of t(K − 1), where x is the estimate minus the "
    "null value (in logarithms for a ratio) and K counts the subjects of the smaller class. With e each subject’s "
    "influence, V = Σe² and k = max(0, (c³ ∓ (Σe³ + 2Q)) / (V + c²)), where Q is the estimate’s second derivative "
    "under the weights 1 + te and c is the largest influence that one subject can have."
)
OPPOSITE_LIMITS = "Each limit contrasts one side’s lower limit with the other side’s upper limit."
TILTED_OR_OPPOSITE = f"{TILTED_SCORE} Where values tie, it is widened as follows. {OPPOSITE_LIMITS}"
READER_WILSON = (
    f"Wilson’s limits at the size {_GUARDED_SIZE}, with t for the normal quantile. Here u is the readers’ average, V "
    "its Obuchowski–Rockette variance, c = 1/8, and m the number of cases (for an AUC, twice the smaller class)."
)
READER_HALL = f"The Obuchowski–Rockette interval, widened to the following interval over cases. {HALL}"
READER_MOVER = (
    "On each side, the wider of the Obuchowski–Rockette limit and θ₁ − θ₂ ∓ √(d₁² + d₂² − 2r d₁d₂), where r is the "
    f"correlation of the sides, and d the distance from a side’s estimate to its own limit. Those are {READER_WILSON}"
)
