" Copy to ~/.vim/compiler/. Then `:compiler clcheck`, and `:make %:S` or `:make .` fills the quickfix list.
if exists('current_compiler')
  finish
endif
let current_compiler = 'clcheck'

CompilerSet makeprg=clcheck\ --format\ concise
CompilerSet errorformat=%f:%l:%c:\ %trror:\ %m,%f:%l:%c:\ %tarning:\ %m,%f:%l:%c:\ %tote:\ %m
