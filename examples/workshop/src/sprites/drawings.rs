//! The left halves of the sprites, which are mirrored. Each letter is a colour of the palette.

/// Frames lie side by side, with a space between them.
pub type Drawing = [&'static str; 16];

#[rustfmt::skip]
pub const SHIP: Drawing = [
    ".......w .......w",
    ".......w .......w",
    "......ws ......ws",
    "......wc ......wc",
    ".....swC .....swC",
    ".....swC .....swC",
    ".r...swb .r...swb",
    ".w..dsww .w..dsww",
    ".w.dswww .w.dswww",
    ".sdswwrw .sdswwrw",
    ".swwwsrw .swwwsrw",
    "dswwsdsw dswwsdsw",
    "drrsd.ds drrsd.ds",
    ".dd..dss .dd..dss",
    "......oy ......yw",
    ".......o ......oy",
];

#[rustfmt::skip]
pub const SCOUT: Drawing = [
    "........ ........",
    "...y.... .....y..",
    "....G... .....G..",
    "....Gggg ....Gggg",
    "...Gglll ...Gglll",
    "..Ggllgg ..Ggllgg",
    "..Ggwwgg ..Ggwwgg",
    ".GggwkgG .GggwkgG",
    ".GggwkgG .GggwkgG",
    ".Ggggggg .Ggggggg",
    "..GGgkwk ..GGgkwk",
    "...GGggg ...GGggg",
    "...g.GG. ...g.GG.",
    "..g...g. ...g..g.",
    "..l..l.. ....l.l.",
    "........ ........",
];

#[rustfmt::skip]
pub const CRAB: Drawing = [
    "........ ........",
    ".pp..... ..p.....",
    "p.Pp.... .pPp....",
    "p..P..PP .ppP..PP",
    "Pp.P.Pmm .PpP.Pmm",
    ".PpPPpmp .PpPPpmp",
    "..PPpppp ..PPpppp",
    "...Pykpp ...Pykpp",
    "..Ppyykp ..Ppyykp",
    "..Pppppp ..Pppppp",
    ".P.PPpwP .P.PPpwP",
    ".p..PPPP p...PPPP",
    ".p..p... p....p..",
    "...p.... .....p..",
    "...m.... ......m.",
    "........ ........",
];

#[rustfmt::skip]
pub const SAUCER: Drawing = [
    "........ ........",
    "........ ........",
    "......CC ......CC",
    ".....Ccw .....Ccw",
    "....Cccc ....Cccc",
    "....Ccwk ....Cckw",
    "....Ccwk ....Cckw",
    "..RRrrrr ..RRrrrr",
    ".Rrooooo .Rrooooo",
    "Rroyyooo Rroyyooo",
    "Rrrrrrrr Rrrrrrrr",
    "RwRRyRRw RyRRwRRy",
    ".RRRRRRR .RRRRRRR",
    "....dd.s ....dd.s",
    ".......c ......cw",
    "........ .......c",
];

/// The player's shot, the enemy's shot, a heart and a star.
#[rustfmt::skip]
pub const ITEMS: Drawing = [
    "........ ........ ........ ........",
    "........ ........ ........ .......y",
    ".......c .......R ...RRR.. .......y",
    "......Cw ........ ..RrrrR. ......oy",
    "......cw .......R .RrmwrrR ......yw",
    "......cw .......r .Rrmrrrr .ooooyyw",
    "......cw ......Rr .Rrrrrrr .oyyyyww",
    "......Cw ......ro .Rrrrrrr ..oyyyyw",
    "......Cc .....Rro ..Rrrrrr ...oyyyy",
    ".......c .....roy ...Rrrrr ....oyyy",
    ".......C .....ryw ....Rrrr ....yyyy",
    ".......C .....ryw .....Rrr ...oyyyo",
    "........ .....Roy ......Rr ...oyoo.",
    ".......b ......Rr .......R ..ooo...",
    "........ ........ ........ ........",
    "........ ........ ........ ........",
];
