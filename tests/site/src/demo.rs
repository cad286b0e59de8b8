//! The demo's channel: a Go course, numbered in the ways that real ones are.

use crate::Author;
use crate::world::SharedWorld;

const BASICS: [&str; 16] = [
    "认识棋盘和棋子",
    "棋子的气",
    "提子与打吃",
    "逃跑的方向",
    "禁入点",
    "打劫",
    "连接与分断",
    "虎口",
    "双打吃",
    "门吃和抱吃",
    "征子",
    "枷吃",
    "扑与倒扑",
    "接不归",
    "真眼和假眼",
    "怎样判断胜负",
];
const LIFE_AND_DEATH: [(&str, &str); 12] = [
    ("一", "直三与弯三"),
    ("二", "丁四与方四"),
    ("三", "刀把五"),
    ("四", "梅花五"),
    ("五", "葡萄六"),
    ("六", "板六"),
    ("七", "扩大眼位"),
    ("八", "缩小眼位"),
    ("九", "点眼的要领"),
    ("十", "双活"),
    ("十一", "大猪嘴"),
    ("十二", "金鸡独立"),
];
const OPENINGS: [&str; 3] = ["星位定式详解", "小目守角与挂角", "中国流布局"];
const AWKWARD: [&str; 4] = [
    "答疑：先手/后手怎么选？\"金角银边\"是什么意思",
    "<b>必看</b> 死活 & 手筋 {复习};",
    "=1+1 两只眼才是活棋 ⚫⚪",
    "暑期特别篇：从第一手到最后一个官子，完整讲解一盘九路棋，布局、攻防、死活和收官一次看懂，适合家长陪孩子一起看",
];
const THEMES: [&str; 6] = [
    "攻击的方向",
    "弃子争先",
    "厚势的用法",
    "打入与侵消",
    "官子的大小",
    "形势判断",
];
const PUZZLES: [&str; 5] = ["黑先活", "黑先杀白", "一手连回", "找到要点", "对杀谁快"];

pub(crate) fn add(world: &SharedWorld, ordinary: usize, short: usize) -> Author {
    let author = Author::add(world, "星位围棋课堂", ordinary, short);
    author.with(|channel| {
        channel.bio =
            "从零开始学围棋：入门、死活、布局，每天十分钟，孩子和家长都能听懂。".to_owned();
        let videos = channel.entries.iter_mut().map(|entry| &mut entry.video);
        let (puzzles, lessons): (Vec<_>, Vec<_>) = videos.partition(|video| video.short);
        for (video, title) in lessons.into_iter().zip(lesson_titles()) {
            video.title = title;
        }
        for (index, video) in puzzles.into_iter().enumerate() {
            video.title = format!("每日一题 {}：{}", index + 1, PUZZLES[index % PUZZLES.len()]);
        }
    });
    author.overlap(2);
    author
}

/// Oldest first, without end.
fn lesson_titles() -> impl Iterator<Item = String> {
    let basics = (1..)
        .zip(BASICS)
        .map(|(number, topic)| format!("围棋入门 第{number}课 {topic}"));
    let life = LIFE_AND_DEATH.map(|(number, topic)| format!("死活基础 第{number}课 {topic}"));
    let openings = OPENINGS
        .into_iter()
        .flat_map(|topic| ["上", "中", "下"].map(|part| format!("{topic}（{part}）")));
    let middle = (1..)
        .zip(THEMES.iter().cycle())
        .map(|(number, topic)| format!("中盘战术 {number}讲 {topic}"));
    basics
        .chain(AWKWARD.map(String::from))
        .chain(life)
        .chain(openings)
        .chain(middle)
}
