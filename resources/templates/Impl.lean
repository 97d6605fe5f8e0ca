namespace %root%

end %root%
