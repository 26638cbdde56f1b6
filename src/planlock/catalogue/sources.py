"""The papers that more than one entry cites, as reports print them."""

BELL_MCCAFFREY = "Bell RM, McCaffrey DF. Surv Methodol 2002;28:169–181."
COX = "Cox DR. Biometrika 1958;45:562–565."
DAVISON_HINKLEY = "Davison AC, Hinkley DV. Bootstrap Methods and their Application. Cambridge University Press; 1997."
DELONG = "DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 1988;44:837–845."
EFRON = "Efron B. Can J Stat 1981;9:139–172."
HALL = "Hall P. J R Stat Soc B 1992;54:221–228."
KOOPMAN = "Koopman PAR. Biometrics 1984;40:513–517."
KORN_GRAUBARD = "Korn EL, Graubard BI. Surv Methodol 1998;24:193–201."
MIETTINEN_NURMINEN = "Miettinen O, Nurminen M. Stat Med 1985;4:213–226."
NEWCOMBE_AUC = "Newcombe RG. Stat Med 2006;25:559–573."
OBUCHOWSKI = "Obuchowski NA. Biometrics 1997;53:567–578."
RAO_SCOTT = "Rao JNK, Scott AJ. Biometrics 1992;48:577–585."
WILSON = "Wilson EB. J Am Stat Assoc 1927;22:209–212."
ZOU_DONNER = "Zou GY, Donner A. Stat Med 2008;27:1693–1702."

_ADAPTED = "planlock’s adaptation of "


def format_adaptation(*citations: str) -> str:
    """For a method that these papers underlie, but that none of them describes."""
    return _ADAPTED + ", and ".join(citation.removeprefix(_ADAPTED).removesuffix(".") for citation in citations) + "."
