import type { ImageName } from "./images.ts";

/** The members are invented. Each has a colour for the avatar, and some have a signature. */
export const MEMBERS = {
  paper_heron: { colour: "#4a7fb5", signature: "Six kites built, four still out of the trees." },
  spool_otter: { colour: "#a5682a", signature: "Measure twice, hem once." },
  gusty_badger: { colour: "#5c6670", signature: null },
  bridle_wren: { colour: "#b5487f", signature: "Keeper of the club's spare spars. Ask before you buy." },
  ripstop_newt: { colour: "#3f9160", signature: null },
  tailwind_moth: { colour: "#8a63c4", signature: "Happiest under five knots." },
};
export type Handle = keyof typeof MEMBERS;

export const BOARDS = {
  workshop: { title: "Workshop", about: "Plans, cloth, spars and sewing" },
  field: { title: "On the field", about: "Flying, tuning and club days" },
};
export type BoardName = keyof typeof BOARDS;

export interface Post {
  by: Handle;
  /** In UTC, to the minute. */
  at: string;
  text: string;
  /** Quotes the first sentence of the thread's post with this index. */
  quotes?: number;
  images?: ImageName[];
  /** Ends with a link to a thread that is gone. */
  deadLink?: true;
}

export interface Thread {
  id: number;
  board: BoardName;
  title: string;
  posts: Post[];
}

function post(by: Handle, at: string, text: string, extras: Omit<Post, "by" | "at" | "text"> = {}): Post {
  return { by, at: `2024-${at.replace(" ", "T")}:00Z`, text, ...extras };
}

// biome-ignore format: a post reads best with its author and date on one line and its text on the next
export const THREADS: Thread[] = [
  { id: 1, board: "workshop", title: "First build: a diamond from an old tent", posts: [
    post("ripstop_newt", "03-02 09:14",
      "Our tent finally lost its zip, so I cut a diamond out of the flysheet. It is 90 cm tall, with dowel spars and a ribbon tail. It climbs well for ten seconds and then dives to the left. What did I get wrong?", { images: ["diamond.jpg"] }),
    post("spool_otter", "03-02 10:02",
      "Fold the sail along the spine and see whether the two halves match. Five millimetres of extra cloth on one side is enough to pull it over."),
    post("bridle_wren", "03-02 11:47",
      "Balance the cross spar on a pencil, too. Dowel from the hardware shop is often denser at one end."),
    post("ripstop_newt", "03-03 16:20",
      "The halves match, but the pencil test was a surprise. The left end drops at once. I have sanded it until it sits level.", { quotes: 1 }),
    post("gusty_badger", "03-03 18:05",
      "While you are at it, bow the cross spar with a string until it is a hand deep. A flat diamond needs a very long tail, and a bowed one hardly needs any."),
    post("ripstop_newt", "03-09 14:31",
      "It flew for forty minutes today and I had to wind it down myself! The bow made the biggest difference."),
    post("paper_heron", "03-09 19:12",
      "Well done. Mark the towing point with a pen now, before you fiddle with it and forget where it was."),
    post("tailwind_moth", "03-10 08:40",
      "Is there any of that tent left? The inner is usually lighter cloth, and would suit a sled for calm evenings."),
  ] },
  { id: 2, board: "workshop", title: "Painting a face on a rokkaku", posts: [
    post("paper_heron", "04-06 20:15",
      "Fighting kites traditionally carry a portrait, so I painted one on my new rokkaku. It is nobody in particular, and took three evenings with thinned acrylic.", { images: ["rokkaku.jpg"] }),
    post("tailwind_moth", "04-06 21:03",
      "That will be staring at us from a long way up. How much weight did the paint add?"),
    post("paper_heron", "04-07 07:55",
      "Eleven grams on the kitchen scales. Thin coats matter, because thick paint goes black when the sun is behind the sail.", { quotes: 1 }),
    post("spool_otter", "04-08 12:26",
      "Iron it from the back under baking paper once it is dry. Mine has survived two wet seasons that way."),
  ] },
  { id: 3, board: "workshop", title: "Bamboo or carbon for a box kite?", posts: [
    post("gusty_badger", "04-20 15:42",
      "This box kite has snapped its third pine spar. I can get split bamboo for nothing or carbon tube for the price of a good dinner. Which would you choose?", { images: ["box.jpg"] }),
    post("bridle_wren", "04-20 17:09",
      "Carbon for the four long spars and bamboo for the braces. The braces should give a little when it lands on a corner."),
    post("spool_otter", "04-21 09:33",
      "Somebody once weighed and bent every kind of spar we had in the shed. The table used to be here, though I fear it was lost when the forum moved:", { deadLink: true }),
    post("gusty_badger", "05-04 18:18",
      "I went with the mixture. It is sixty grams lighter, and it bounced off the car park without a crack."),
  ] },
  { id: 4, board: "workshop", title: "Plan for a one-hour sled", posts: [
    post("spool_otter", "05-11 10:00",
      "Here is the sled we make with children at the summer fair. One square of the grid is ten centimetres. You need a bin bag, two garden canes and some tape.", { images: ["sled-plan.png"] }),
    post("ripstop_newt", "05-11 13:27",
      "Are the two round vents needed? I can see small scissors making a mess of those."),
    post("spool_otter", "05-11 14:10",
      "They stop it folding up in a gust. Cut them beforehand around a saucer, ten bags at a time.", { quotes: 1 }),
    post("bridle_wren", "05-12 08:52",
      "Make each leg of the bridle at least twice the width of the sail. A short bridle pinches a sled shut."),
  ] },
  { id: 5, board: "field", title: "Pictures from the June beach day", posts: [
    post("tailwind_moth", "06-16 19:45",
      "We had a steady sea breeze from noon until the tide sent us home. I counted nine kites up at once, and then there was the long train at sunset.", { images: ["beach.jpg", "train.jpg"] }),
    post("gusty_badger", "06-16 20:30",
      "A fine day. Whoever left a yellow winder by the steps, it is in the boot of my car."),
    post("bridle_wren", "06-17 07:21",
      "The winder is mine, thank you. I have shrunk the first picture for the newsletter, if nobody minds.", { images: ["beach-small.jpg"] }),
    post("paper_heron", "06-17 12:08",
      "Next time we should stand further apart. I spent a good part of the afternoon untangling that train from my line."),
  ] },
  { id: 6, board: "field", title: "What flies when there is no wind?", posts: [
    post("ripstop_newt", "07-21 18:36",
      "Every evening this month the air has gone still just as I get home from work. Is there anything that will stay up in three knots?"),
    post("tailwind_moth", "07-21 19:02",
      "A big delta on thin line. This one spans two metres and weighs less than an apple. Lay out thirty paces of line, pull it up hand over hand, and let it glide.", { images: ["delta.jpg"] }),
    post("gusty_badger", "07-22 06:58",
      "There is often a breeze above the treetops when the grass is not moving. The long launch is how you reach it."),
    post("ripstop_newt", "07-28 21:14",
      "I borrowed the delta and it worked on the second try. Now I need more cloth, and we have run out of tents.", { quotes: 1 }),
  ] },
  { id: 7, board: "field", title: "Which knot for the flying line?", posts: [
    post("paper_heron", "08-10 11:11",
      "My line parted at the bridle on Sunday, right at the knot. I have always used a bowline. Is there something kinder to thin polyester?"),
    post("bridle_wren", "08-10 12:40",
      "Tie a long loop with a figure of eight, and put it on the bridle with a lark's head. It holds under load and comes off with cold fingers."),
    post("spool_otter", "08-11 09:05",
      "Cut off the last two metres every spring as well. That is the part which gets dragged through the sand."),
  ] },
  { id: 8, board: "field", title: "Autumn show: enter your kite here", posts: [
    post("bridle_wren", "09-01 08:00",
      "The show is on the last Saturday of September, on the top field. Anything home-made may enter, as long as it stays up for five minutes. Reply with what you are bringing."),
    post("ripstop_newt", "09-01 17:23",
      "I am entering the tent diamond. Here is the same picture again, since I am always holding the line and never the camera.", { images: ["show-entry.jpg"] }),
    post("gusty_badger", "09-02 20:49",
      "The box kite for me, and I will bring the urn. Could someone else remember the cups this year?"),
    post("tailwind_moth", "09-03 07:37",
      "Cups are on my list. I will enter the delta if it is calm, and hold the stopwatch if it is not.", { quotes: 2 }),
  ] },
];
